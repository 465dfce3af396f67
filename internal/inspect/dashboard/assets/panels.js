// The server draws and escapes every panel. This module only fetches them and puts them in place.
export const one = (selector) => document.querySelector(selector);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const latest = new Map(); // the request whose answer each panel awaits
const focusable = "a, button, input:not([hidden])";
let hasLastState = false;

export async function request(path, options) {
	const parsed = document.createElement("template");
	try {
		// Against the address without its credentials, which fetch refuses.
		const response = await fetch(new URL(`panel/${path}`, location.origin + location.pathname), options);
		parsed.innerHTML = await response.text();
		return { ok: response.ok, isAnswered: true, content: parsed.content };
	} catch {
		parsed.innerHTML = '<p class="bad">The server does not answer. If the crawl has ended, see its report.html, or use sidecrawl serve.</p>';
		return { ok: false, isAnswered: false, content: parsed.content };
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
		if (old.isEqualNode(part) || isSelected) return;
		const scrolled = old.scrollLeft, focused = all(focusable, old).indexOf(document.activeElement);
		old.replaceWith(part);
		part.scrollLeft = scrolled;
		all(focusable, part)[focused]?.focus({ preventScroll: true });
	});
}

// showContact says whether the page is still being told how things stand.
function showContact(ok, content) {
	const trouble = one("#trouble");
	trouble.hidden = ok;
	trouble.className = hasLastState ? "soft" : "bad";
	trouble.textContent = hasLastState ? "The dashboard has closed. This is how things stood; sidecrawl serve opens it again." : content.textContent;
	const pill = one("#headline .pill");
	if (!ok && !hasLastState && pill) {
		pill.className = "pill killed";
		pill.textContent = "out of contact";
		all("#switches button").forEach((button) => button.remove());
	}
}

// load fills a panel, by the form of the view that it is in.
export async function load(container) {
	const { panel: name, every } = container.dataset;
	const view = container.closest("[data-view]"), form = view?.querySelector("form:not([data-command])");
	if (form && !form.checkValidity()) return;
	const query = new URLSearchParams(form ? new FormData(form) : {});
	if (view?.dataset.limit) query.set("limit", view.dataset.limit);
	const pending = request(`${name}?${query}`);
	latest.set(container, pending);
	container.ariaBusy = String(!every);
	const { ok, isAnswered, content } = await pending;
	if (latest.get(container) !== pending) return;
	container.ariaBusy = "false";
	if (name === "status") showContact(ok, content);
	if (ok || !every || (isAnswered && form)) place(container, content);
	if (name === "status" && !one("[data-action=stop]")) one("[data-of=stop]")?.remove();
}

export function clear(container) {
	latest.delete(container);
	container.replaceChildren();
}

const isShown = (container) => !container.closest("main").hidden;

// refresh loads the panels that keep themselves up to date. That of the status tells of the contact, in every view.
export const refresh = () => Promise.all(all("[data-every]").filter((c) => isShown(c) || c.dataset.panel === "status").map(load));

// A large crawl takes longer to answer, so it is asked less often: a tenth of the time at most.
export async function poll(container) {
	const start = performance.now();
	if (!document.hidden && (isShown(container) || container.dataset.panel === "status")) await load(container);
	const pause = Math.min(10 * (performance.now() - start), 60_000);
	setTimeout(poll, Math.max(1000 * container.dataset.every, pause), container);
}

// awaitClosing takes the last state from a server that is about to close, and then waits for another.
export async function awaitClosing() {
	while (!(await request("status")).ok) await new Promise((resume) => setTimeout(resume, 2000));
	hasLastState = false;
	if ((await request("closing")).ok) {
		await Promise.all(all("[data-every]").map(load));
		hasLastState = true;
		await request("closed", { method: "POST" });
	}
	setTimeout(awaitClosing, 2000);
}
