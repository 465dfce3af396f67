//go:build !race

package quality

import "github.com/sidecrawl/sidecrawl/internal/testing/realtext"

// subjects are manuals, each with the keywords that one might ask for it by. One without is only there to be avoided.
type subjects map[realtext.Manual]string

func subjectGroups() map[string]subjects {
	if !isBench() {
		return map[string]subjects{"tuned on": {"gnuplot-doc": "plot axis curve terminal", "clang-15-doc": "", "postgresql-doc-15": "", "sqlite3-doc": ""}}
	}
	return map[string]subjects{
		"tuned on": {
			"cmake-doc":         "cmake build target generator",
			"git-doc":           "commit branch repository merge",
			"gnuplot-doc":       "plot axis curve terminal",
			"llvm-15-doc":       "compiler instruction operand optimization",
			"postgresql-doc-15": "database sql query transaction",
			"python3.11-doc":    "python module interpreter exception",
			"exim4-doc-html":    "",
			"postfix-doc":       "",
		},
		"tuned on, second": {
			"clang-15-doc":      "clang compiler sanitizer diagnostic",
			"csound-doc":        "sound audio instrument frequency",
			"erlang-doc":        "erlang otp tuple atom",
			"maxima-doc":        "algebra polynomial integral equation",
			"postfix-doc":       "mail smtp recipient delivery",
			"gimp-help-en":      "",
			"git-doc":           "",
			"postgresql-doc-15": "",
			"wireshark-doc":     "",
		},
		"tuned on, third": {
			"calculix-ccx-doc":  "finite element stress mesh",
			"krb5-doc":          "kerberos principal ticket credential",
			"rsyslog-doc":       "syslog logging message ruleset",
			"slurm-wlm-doc":     "slurm job cluster scheduling",
			"swi-prolog-doc":    "prolog predicate clause goal",
			"vim-doc":           "vim editor cursor buffer",
			"gimp-help-en":      "",
			"git-doc":           "",
			"postgresql-doc-15": "",
		},
		"tuned on, fourth": {
			"asymptote-doc": "asymptote draw path pen",
			"openafs-doc":   "afs volume cell server",
			"renpy-doc":     "game screen dialogue character",
			"singular-doc":  "", // its front page has its menu in a script, so nothing leads into it
			"topcat-doc":    "table column astronomy catalogue",
			"varnish-doc":   "varnish cache http backend",
			"cmake-doc":     "",
			"csound-doc":    "",
			"postfix-doc":   "",
		},
		"tuned on, fifth": {
			"buildbot-doc":       "buildbot worker builder scheduler",
			"cinder-doc":         "volume storage backend snapshot",
			"gnucash-docs":       "account transaction balance tax",
			"ntpsec-doc":         "ntp clock time synchronization",
			"python-astropy-doc": "astronomy coordinates fits units",
			"python-sympy-doc":   "symbolic expression polynomial equation",
			"gimp-help-en":       "",
			"git-doc":            "",
			"postgresql-doc-15":  "",
		},
		"tuned on, sixth": {
			"db5.3-doc":          "database transaction cursor locking",
			"linux-doc-6.1":      "kernel driver device interrupt",
			"nova-doc":           "compute instance hypervisor flavor",
			"python-celery-doc":  "task queue worker broker",
			"python-sklearn-doc": "classifier regression estimator training",
			"shorewall-doc":      "firewall zone netfilter rules",
			"tomcat10-docs":      "servlet tomcat connector webapp",
			"gimp-help-en":       "",
			"git-doc":            "",
		},
		// The keywords of these fit each other in part: GRASS has images and layers, Django
		// databases, and Wireshark windows and buttons.
		"tuned on, overlapping": {
			"gimp-help-en":      "image layer brush color",
			"grass-doc":         "raster vector map gis",
			"libgtk-3-doc":      "widget window button signal",
			"octave-doc":        "matrix numerical octave polynomial",
			"python-django-doc": "django template view queryset",
			"sqlite3-doc":       "database sql query transaction",
			"wireshark-doc":     "packet capture protocol network",
			"exim4-doc-html":    "",
			"postfix-doc":       "",
		},
		"tuned on, seventh": {
			"ant-doc":           "ant build task target",
			"aptitude-doc-en":   "package install upgrade dependency",
			"fltk1.3-doc":       "widget window draw callback",
			"fp-docs-3.2.2":     "pascal unit procedure declaration",
			"python-pandas-doc": "dataframe series index column",
			"racket-doc":        "racket syntax macro contract",
			"rt5-doc-html":      "ticket queue request correspondence",
			"gimp-help-en":      "",
			"git-doc":           "",
		},
		"tuned on, eighth": {
			"ghc-doc":               "haskell monad type instance",
			"libboost1.81-doc":      "boost template iterator allocator",
			"libglib2.0-doc":        "stream socket file dbus",
			"libwebkit2gtk-4.0-doc": "webkit dom web element",
			"python-scipy-doc":      "scipy distribution sparse interpolation",
			"python-sqlalchemy-doc": "orm session mapper query",
			"gimp-help-en":          "",
			"git-doc":               "",
			"postfix-doc":           "",
		},
		"held out, first": {
			"libeigen3-doc":      "matrix vector eigenvalue sparse",
			"libsfml-doc":        "sprite texture window sound",
			"mailman3-doc":       "mailing list subscriber moderation",
			"neutron-doc":        "network router subnet port",
			"python-ase-doc":     "atom molecule calculator energy",
			"python-pytest-doc":  "test fixture assert pytest",
			"python-scrapy-doc":  "spider crawl scraping item",
			"python-skimage-doc": "image segmentation pixel morphology",
			"zsh-doc":            "", // links lead to fewer of its pages than the budget
		},
		"held out, second": {
			"doxygen-doc":                 "", // links lead to fewer of its pages than the budget
			"keystone-doc":                "identity token authentication role",
			"libbullet-doc":               "collision rigid body physics",
			"libvirt-doc":                 "virtual domain guest hypervisor",
			"postgresql-15-pgrouting-doc": "routing graph vertex edge",
			"python-pyqtgraph-doc":        "plot graphics widget axis",
			"python-qutip-doc":            "quantum state operator hamiltonian",
			"python-statsmodels-doc":      "regression statistics residual estimate",
			"twisted-doc":                 "deferred reactor protocol twisted",
		},
		"held out, third": {
			"gnuradio-doc":       "radio signal block sample",
			"ironic-doc":         "baremetal node provisioning driver",
			"python-brian-doc":   "neuron synapse spike simulation",
			"python-kombu-doc":   "message queue exchange broker",
			"python-nibabel-doc": "neuroimaging voxel nifti affine",
			"python-skbio-doc":   "sequence dna alignment phylogenetic",
			"python-tornado-doc": "http handler asynchronous coroutine",
			"rdkit-doc":          "", // links lead to fewer of its pages than the budget
			"sphinx-doc":         "sphinx restructuredtext directive builder",
		},
		"held out, fourth": {
			"cyrus-doc":             "imap mailbox sieve quota",
			"fontforge-doc":         "font glyph outline kerning",
			"gammu-doc":             "phone sms modem backup",
			"glance-doc":            "image glance metadata upload",
			"pylint-doc":            "pylint checker message warning",
			"python-dask-doc":       "parallel array partition dataframe",
			"python-flask-doc":      "flask request blueprint template",
			"python-mdanalysis-doc": "trajectory atom residue topology",
			"postgresql-doc-15":     "",
		},
		"held out, fifth": {
			"designate-doc":         "dns zone record nameserver",
			"ganeti-doc":            "cluster node instance disk",
			"python-astroquery-doc": "astronomy query catalog archive",
			"python-ipython-doc":    "ipython magic shell interactive",
			"python-pil-doc":        "image pixel format palette",
			"python-pwntools-doc":   "exploit shellcode elf payload",
			"python-sfepy-doc":      "finite element mesh equation",
			"translate-toolkit-doc": "translation gettext localization xliff",
			"git-doc":               "",
		},
		"held out, sixth": {
			"beets-doc":                       "music album track tag",
			"manila-doc":                      "share filesystem snapshot driver",
			"numba-doc":                       "jit compile kernel cuda",
			"python-ezdxf-doc":                "dxf entity layer polyline",
			"python-pydicom-doc":              "dicom dataset pixel tag",
			"python-pymongo-doc":              "mongodb collection document cursor",
			"python3-python-telegram-bot-doc": "telegram bot chat message",
			"yade-doc":                        "particle contact sphere simulation",
			"postfix-doc":                     "",
		},
		"held out, seventh": {
			"cdist-doc":         "cdist type manifest explorer",
			"octavia-doc":       "load balancer listener amphora",
			"openvswitch-doc":   "switch bridge openflow datapath",
			"python-pygame-doc": "game surface sprite joystick",
			"python-silx-doc":   "plot widget curve colormap",
			"python-tables-doc": "hdf5 table node compression",
			"sasview-doc":       "scattering model fit intensity",
			"gimp-help-en":      "",
			"git-doc":           "",
		},
	}
}
