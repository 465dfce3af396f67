// Joins the reader's clicks and keys to the views, and to the crawl's controls.
import { all, awaitClosing, one, poll, refresh, request } from "./panels.js";
import { search, show, submit, turn } from "./views.js";

async function control(command) {
	const { ok, content } = await request("control", { method: "POST", body: JSON.stringify(command) });
	one("main:not([hidden]) .outcome").replaceChildren(content);
	if (ok) refresh();
	return ok;
}

// The crawl puts a trap's name together again, so a space can part the targets.
async function steer(form) {
	const { action, targets, delay } = Object.fromEntries(new FormData(form));
	const ok = await control({ action, targets: targets.trim().split(/\s+/), delay: action === "slow" ? delay : undefined });
	const field = form.elements.targets;
	if (ok && !field.hidden && field.value === targets) field.value = ""; // and not what has been typed since
}

const steering = one("#steer form").elements;
steering.action.onchange = () => { steering.delay.hidden = steering.action.value !== "slow"; };
one("#hosts form").oninput = ({ currentTarget }) => search(currentTarget);

document.addEventListener("submit", (event) => {
	event.preventDefault();
	("command" in event.target.dataset ? steer : submit)(event.target);
});

document.addEventListener("click", ({ target, detail: clicks }) => {
	const { action, target: subject, delay, field, host } = target.dataset;
	if (field) {
		turn(target);
	} else if (host) {
		location.hash = `host?${new URLSearchParams({ name: host })}`;
	} else if (action && clicks < 2) { // a second click would land on the button that undoes the first
		if (action !== "stop" || confirm("Stop this crawl? The same command resumes it.")) control({ action, targets: subject && [subject], delay });
	}
});

addEventListener("hashchange", show);
show();
all("[data-every]").forEach((container) => setTimeout(poll, 1000 * container.dataset.every, container));
awaitClosing();
