package corpus

import (
	"fmt"
	"os/user"
	"strings"
	"testing"
	"time"

	"github.com/sidecrawl/sidecrawl/internal/testing/testkit"
)

// WordPress is a blog of so many posts, with categories, tags and comments, on MariaDB.
func WordPress(tb testing.TB, count int) *Site {
	tb.Helper()
	installed := testkit.Need(tb, "/usr/share/wordpress", "wordpress")
	testkit.Need(tb, installed+"/wp-content/themes/twentytwentyone", "wordpress-theme-twentytwentyone")
	w := newWorkshop(tb)
	database := w.startMariaDB()
	// Debian's wp-config.php reads only from /etc, so the site gets a copy of the program.
	w.run("", "cp", "--recursive", "--dereference", installed, "blog")
	w.write("blog/wp-config.php", `<?php define('DB_HOST', '`+database+`'); define('DB_NAME', 'test'); define('DB_USER', 'root'); define('DB_PASSWORD', '');
		define('WP_HOME', 'http://`+Host+`'); define('WP_SITEURL', WP_HOME); define('WP_DEFAULT_THEME', 'twentytwentyone'); define('DISABLE_WP_CRON', true);
		$wp_filter['pre_http_request'][10][] = ['accepted_args' => 0, 'function' => fn() => new WP_Error('offline', 'It makes no requests.')];
		function wp_mail() {}
		$table_prefix = 'wp_';
		if (!defined('ABSPATH')) define('ABSPATH', __DIR__ . '/');
		require_once ABSPATH . 'wp-settings.php';`)
	site := newSite("/", w.servePHP(w.path("blog"), ""), targetOf)
	script := `<?php define('WP_INSTALLING', true); $_SERVER['HTTP_HOST'] = '` + Host + `';
		require '$DIR/blog/wp-load.php'; require ABSPATH . 'wp-admin/includes/upgrade.php';
		wp_install('Library notes', 'editor', 'editor@` + Host + `', true);
		update_option('permalink_structure', '/%year%/%monthnum%/%day%/%postname%/'); delete_option('rewrite_rules');
		wp_delete_post(1, true);
		function post($name, $title, $date, $category, $tags, $text, $comment) {
			$id = wp_insert_post(['post_name' => $name, 'post_title' => $title, 'post_date' => $date, 'post_content' => $text, 'post_author' => 1,
				'post_status' => 'publish', 'post_category' => [wp_create_category($category)], 'tags_input' => $tags]);
			if ($comment) wp_insert_comment(['comment_post_ID' => $id, 'comment_author' => 'A reader', 'comment_content' => $comment, 'comment_date' => $date]);
		}`
	for i, a := range articles(tb, count) {
		when := editTime(i * 20)
		tags := strings.Join(strings.Fields(a.headline(1))[1:3], ",")
		comment := map[bool]string{true: a.paragraphs[paragraphs-1]}[i%2 == 0]
		script += fmt.Sprintf("post('%s', '%s', '%s', '%s', '%s', '%s', '%s');\n",
			a.name, "The module "+a.name, when.Format(time.DateTime), a.section, tags, strings.Join(a.paragraphs[:paragraphs-1], "\n\n"), comment)
		site.Content[when.Format("/2006/01/02/")+a.name+"/"] = true
	}
	w.run("", "php", w.write("fill.php", script))
	return site
}

// startMariaDB returns the address of a new server, whose database "test" is open to all.
func (w *workshop) startMariaDB() string {
	w.tb.Helper()
	server := testkit.Need(w.tb, "/usr/sbin/mariadbd", "mariadb-server")
	me, err := user.Current()
	w.must(err)
	common := []string{"--no-defaults", "--datadir=" + w.path("database"), "--user=" + me.Username, "--innodb-flush-log-at-trx-commit=0"}
	w.run("", "mariadb-install-db", common...)
	return w.start(server, append(common, "--skip-grant-tables", "--bind-address=127.0.0.1", "--port=$PORT", "--socket="+w.path("socket"))...)
}
