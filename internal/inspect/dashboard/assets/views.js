// A view is a form and the panels that it asks for. Its address is #id?fields, and the
// address is the only state: a form changes the address, and the address fills the form.
import { all, clear, load, one, refresh } from "./panels.js";

const formOf = (view) => view.querySelector("form:not([data-command])");
const queryOf = (form) => new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
const addressOf = (view) => `#${view.id}?${queryOf(formOf(view))}`;
let shown; // the view that the address names

export function show() {
	const [, id, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s), fields = new URLSearchParams(query);
	const view = all("[data-view]").find((candidate) => candidate.id === id), main = view?.closest("main") ?? one("#overview");
	const isArrival = view !== shown;
	if (!view) {
		all("#overview [data-view] form").forEach((form) => form.reset());
		all("#overview .answer").forEach(clear);
	}
	if (main.hidden) {
		all("main").forEach((other) => { other.hidden = other !== main; });
		all(".outcome").forEach((outcome) => outcome.replaceChildren());
		if (view === main) all("[data-panel]", main).forEach(clear);
	}
	all("nav a").forEach((link) => { link.ariaCurrent = link.hash.slice(1) === (view?.id ?? "") ? "page" : null; });
	shown = view;

	const form = view && formOf(view);
	form?.reset();
	for (const [name, value] of fields) {
		const field = form?.elements.namedItem(name);
		if (field) field.value = value;
	}
	if (isArrival) (view && view !== main ? view : document.body).scrollIntoView({ block: view && view !== main ? "nearest" : "start" });
	if (view) all("[data-panel]:not([data-every])", view).forEach(load);
	refresh();
}

function go(view) {
	if (location.hash === addressOf(view)) show();
	else location.hash = addressOf(view);
}

// turn goes to another part of one of a view's lists.
export function turn(button) {
	const view = button.closest("[data-view]");
	formOf(view).elements.namedItem(button.dataset.field).value = button.value;
	go(view);
}

function rewind(form) {
	const offset = form.elements.namedItem("offset");
	if (offset) offset.value = "";
}

export function submit(form) {
	rewind(form);
	go(form.closest("[data-view]"));
}

// search follows the typing in a form, without a step in the history for each key.
export function search(form) {
	const view = form.closest("[data-view]");
	rewind(form);
	history[shown === view ? "replaceState" : "pushState"](null, "", addressOf(view));
	shown = view;
	all("[data-panel]", view).forEach(load);
}
