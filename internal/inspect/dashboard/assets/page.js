// The server draws and escapes every panel. This script only fetches them and puts them in place.

const one = (selector) => document.querySelector(selector);
const panel = (name) => one(`[data-panel=${name}]`);
const latest = new Map(); // the request whose answer each panel awaits

async function request(path, options) {
	const parsed = document.createElement("template");
	try {
		// Against the address without its credentials, which fetch refuses.
		const response = await fetch(new URL(`panel/${path}`, location.origin + location.pathname), options);
		parsed.innerHTML = await response.text();
		return { ok: response.ok, content: parsed.content };
	} catch {
		parsed.innerHTML = '<p class="bad">The server does not answer. If the crawl has ended, see its report.html, or use sidecrawl serve.</p>';
		return { ok: false, content: parsed.content };
	}
}

// place replaces only the parts that changed, and none in which the reader has selected text.
function place(container, content) {
	const parts = [...content.children];
	if (parts.length !== container.children.length) {
		container.replaceChildren(content);
		return;
	}
	const selection = getSelection();
	parts.forEach((part, i) => {
		const old = container.children[i];
		const isSelected = container.dataset.every && !selection.isCollapsed && old.contains(selection.anchorNode);
		if (!old.isEqualNode(part) && !isSelected) {
			const scrolled = old.scrollLeft;
			old.replaceWith(part);
			part.scrollLeft = scrolled;
		}
	});
}

async function load(container) {
	const { panel: name, every } = container.dataset;
	const form = container.previousElementSibling?.closest("form");
	const pending = request(form ? `${name}?${new URLSearchParams(new FormData(form))}` : name);
	latest.set(container, pending);
	container.ariaBusy = String(!every);
	const { ok, content } = await pending;
	if (latest.get(container) !== pending) return;
	container.ariaBusy = "false";
	if (name === "status") {
		one("#trouble").hidden = ok;
		one("#trouble").textContent = ok ? "" : content.textContent;
	}
	if (ok || !every) place(container, content);
}

// A large crawl takes longer to answer, so it is asked less often: a tenth of the time at most.
async function poll(container) {
	const start = performance.now();
	if (!document.hidden) await load(container);
	const pause = Math.min(10 * (performance.now() - start), 60_000);
	setTimeout(poll, Math.max(1000 * container.dataset.every, pause), container);
}

async function control(command) {
	const { ok, content } = await request("control", { method: "POST", body: JSON.stringify(command) });
	one("#outcome").replaceChildren(content);
	if (ok) ["status", "steering", "findings", "hosts"].map(panel).forEach(load);
	return ok;
}

const steer = one("#steer form").elements;
steer.action.onchange = () => { steer.delay.hidden = steer.action.value !== "slow"; };
one("#steer form").onsubmit = async (event) => {
	event.preventDefault();
	const action = steer.action.value, typed = steer.targets.value.trim();
	const command = { action, targets: action === "allow" ? [typed] : typed.split(/\s+/) }; // a trap's name has a space
	if (action === "slow") command.delay = steer.delay.value;
	if (await control(command)) steer.targets.value = "";
};

for (const name of ["why", "backlinks", "hosts"]) {
	one(`#${name} form`).onsubmit = (event) => {
		event.preventDefault();
		load(panel(name));
	};
}
one("#hosts form").oninput = () => load(panel("hosts"));

document.addEventListener("click", ({ target: { dataset } }) => {
	if (dataset.action && (dataset.action !== "stop" || confirm("Stop this crawl? The same command resumes it."))) {
		control({ action: dataset.action, targets: dataset.target && [dataset.target] });
	} else if (dataset.host) {
		one("#backlinks input").value = dataset.host;
		one("#backlinks form").requestSubmit();
		one("#backlinks").scrollIntoView({ behavior: "smooth", block: "nearest" });
	}
});

document.querySelectorAll("[data-every]").forEach(poll);
