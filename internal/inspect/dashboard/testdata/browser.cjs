// Drives the dashboard of a live crawl, and then its report, in headless Chromium.
// Usage: node browser.cjs CHROMIUM URL TOKEN REPORT; $SIDECRAWL_SCREENSHOTS names a folder for pictures.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [executablePath, url, token, report] = process.argv.slice(2);
const hostile = "<img src=x onerror=alert(1)>";

// leastPillContrast runs in the page. It paints each kind of pill on each ground, and measures as WCAG does.
function leastPillContrast() {
	const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
	const luminance = (...layers) => {
		for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => (c <= 10 ? c / 3294.6 : ((c / 255 + 0.055) / 1.055) ** 2.4));
		return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
	};
	const pill = document.body.appendChild(document.createElement("span")), style = getComputedStyle(pill);
	const ratios = ["finished", "running", "paused", "killed"].flatMap((state) => ["--page", "--card"].map((ground) => {
		pill.className = `pill ${state}`;
		const ink = luminance(style.color), paper = luminance(style.getPropertyValue(ground), style.backgroundColor);
		return Math.max(ink / paper, paper / ink);
	}));
	pill.remove();
	return Math.min(...ratios);
}

async function look(page, name) {
	for (const [device, width, colorScheme] of [["phone", 390, "dark"], ["desktop", 1280, "light"]]) {
		await page.setViewportSize({ width, height: 900 });
		await page.emulateMedia({ colorScheme });
		assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `the ${name} is wider than a ${device}`);
		assert.ok(await page.evaluate(leastPillContrast) >= 4.5, `a pill is hard to read on a ${device}`);
		if (process.env.SIDECRAWL_SCREENSHOTS) {
			await page.screenshot({ path: `${process.env.SIDECRAWL_SCREENSHOTS}/${name}-${device}.png`, fullPage: true });
		}
	}
	assert.equal(await page.locator("img").count(), 0, "crawled text became markup");
}

function operator(page) {
	const submit = async (field, value) => {
		await page.fill(field, value);
		await page.press(field, "Enter");
	};
	return {
		page, submit,
		shows: (selector, hasText) => page.locator(`${selector}:visible`, { hasText }).first().waitFor(),
		click: (within, text) => page.locator(`${within} :is(a, button):visible`, { hasText: text }).first().click(),
		async steer(action, targets) {
			await page.selectOption("#steer select", action);
			await submit("#steer [name=targets]", targets);
		},
	};
}

async function watch({ page, shows }) {
	await shows("#headline", /running.*limited by/s);
	const before = await page.innerText("#tiles");
	await page.waitForFunction((text) => document.querySelector("#tiles").innerText !== text, before);
	await shows("#codes", "200");
	await shows("#hops", "hop 1");
	await shows("#last", "endless.test");
	await page.locator("#throughput polyline").waitFor({ state: "attached" });
}

async function explain({ page, shows, submit, click }) {
	await submit("#why input", "https://quiet.test/secret");
	await shows("#why .answer", "line 2, Disallow: /secret");
	await shows("#why .answer", hostile);
	await submit("#why input", "quiet.test/robots.txt");
	await shows("#why .answer", /Fetched for the rules.*status 200/s);
	await page.goBack();
	await shows("#why .answer", hostile);

	await submit("#why input", "hostile.test");
	await shows("#why .answer", "Fetched at hop 0");
	await click("#why", "Open the stored page");
	await shows("#stored pre", "HTTP/1.1 200");
	await shows("#stored pre.prose", "deep");
	await shows("#stored pre", "<script>alert(1)</script>");
	await look(page, "stored");
	await page.goBack();

	await submit("#backlinks [name=target]", "@");
	await shows("#backlinks .bad", "not a URL");
	await submit("#backlinks [name=target]", "quiet.test");
	await shows("#backlinks .answer", "18 links from outside");
	await shows("#backlinks .answer", hostile);
	await click("#backlinks", "https://small03.test/");
	await shows("#stored h2", "https://small03.test/");
	await click("nav", "Overview");
}

async function findHosts({ page, shows, click }) {
	await shows("#hosts .pager", /1 to 15 of 2\d/);
	await click("#hosts", "Next");
	await shows("#hosts .pager", /16 to 2\d/);
	await page.goBack();
	await shows("#hosts .pager", "1 to 15");
	for (const typed of ["QUIET", "quiet.test/a/b?c", await page.locator("#host-table tr", { hasText: "endless" }).locator("td").last().innerText()]) {
		await page.fill("#hosts [name=q]", "none");
		await shows("#hosts", "0 of 0 hosts");
		await page.fill("#hosts [name=q]", typed);
		await shows("#hosts", "1 of 1 host.");
	}

	await page.hover("circle[data-host='quiet.test']");
	await page.waitForFunction(() => getComputedStyle(document.querySelector("circle[data-host='quiet.test'] + path")).display !== "none");
	await page.click("circle[data-host='quiet.test']");
	await shows("#host h2", "quiet.test");
	await shows("#host pre", "Disallow: /secret");
	await shows("#host li", /secret.*kept-out/s);
	await page.reload();
	await shows("#host tr", /https:..quiet.test.\s+200/);
	await shows("#host h2", "no breach");
	const [download] = await Promise.all([page.waitForEvent("download"), click("#host", "Download its audit")]);
	assert.match(readFileSync(await download.path(), "utf8"), /Audit of +quiet.test.*Breaches +none/s);

	await click("#host", "Slow");
	await shows("#host dd", "by slow");
	await click("#host", "Lift the delay");
	await shows("#host .outcome", "Lifted");
	await click("#host", "Block");
	await shows("#host h2", "blocked");
	await look(page, "host");
	await click("nav", "Hosts");
	await page.fill("#hosts [name=q]", "quiet");
	await shows("#host-table tr", /quiet.test\s*blocked/);
}

async function listAndRetry({ page, shows, submit, click }) {
	await click("nav", "Pages");
	await shows("#pages tr", hostile);
	await look(page, "pages");
	await submit("#pages [name=status]", "4xx");
	await shows("#pages p", "1 URL.");
	await click("nav", "Failures");
	await shows("#failures li", /410.*flaky.test/s);
	await look(page, "failures");
	await page.click("#failures [data-target='410']");
	await shows("#failures .outcome", "Trying 1 URL");
	await page.locator("#failures [data-target='410']").waitFor({ state: "detached" });
	await page.goBack();
	assert.equal(await page.inputValue("#pages [name=status]"), "4xx");
	await click("nav", "Overview");
}

async function guardTraps({ page, shows, steer }) {
	const name = "hostile.test repeated-segments";
	await shows("#findings", "url-length");
	assert.ok((await page.innerText("#findings")).length < 700, "a long URL is shown whole");
	await steer("allow", `"${name}"`);
	await shows("#outcome .bad", `the nearest is: ${name}`);
	await page.click(`#findings [data-target="${name}"]`);
	await shows("#findings", "allowed");
	await page.fill("#hosts [name=q]", "hostile");
	await shows("#host-table tr", /hostile\.test\s*2/);
	await page.click("#findings [data-action=disallow]");
	await shows("#outcome", "again");
	await steer("block", name);
	await shows("#outcome", `Blocked ${name},`);
}

async function steerAndStop({ page, shows, steer }) {
	await page.click("button:text('Pause')");
	await shows("#headline", "paused");
	await page.dispatchEvent("button:text('Resume')", "click", { detail: 2 }); // the second click of a slow double click
	assert.equal(await page.evaluate(() => document.activeElement.textContent), "Resume");
	await steer("block", "endless.test/shop/");
	await shows("#outcome", /drops \d+ queued URLs/);
	await steer("slow", "endless.test");
	await shows("#steering", "slowed to 10s");
	await steer("block", "(");
	await shows("#outcome .bad", "not a regular expression");
	await steer("add", "late.test");
	await shows("#outcome", "1 new seed");
	await shows("#headline", "paused");
	await page.click("button:text('Resume')");
	await page.fill("#hosts [name=q]", "late");
	await shows("#host-table tr", /late\.test\s*1/);
	await look(page, "dashboard");

	await page.click("button:text('Stop')");
	await shows("#trouble", "The dashboard has closed");
	await shows("#headline", "stopped");
	assert.equal(await page.innerText("#outcome"), "");
}

async function drive(page, faults) {
	const user = operator(page);
	await page.goto(url);
	for (const job of [watch, explain, findHosts, listAndRetry, guardTraps, steerAndStop]) {
		await job(user);
		assert.deepEqual(faults, []);
	}

	await page.goto(pathToFileURL(report).href);
	await user.shows("#seeds", hostile);
	await user.shows("#graph", "quiet.test");
	await look(page, "report");
	await page.setViewportSize({ width: 390, height: 900 });
	const cause = await page.locator("#seeds tr", { hasText: "dead.test" }).locator("td").last().boundingBox();
	assert.ok(cause.x + cause.width <= 390, "why a seed failed is out of sight");
	assert.deepEqual(faults, []);
}

(async () => {
	const browser = await chromium.launch({
		executablePath,
		args: [
			"--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
			"--disable-sync", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		],
	});
	try {
		const page = await browser.newPage({ httpCredentials: { username: "operator", password: token } });
		const faults = [];
		page.setDefaultTimeout(90_000);
		page.on("pageerror", (error) => faults.push(error.message));
		page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
		page.on("request", (r) => r.url().startsWith(url) || r.url() === pathToFileURL(report).href || faults.push(`asked for ${r.url()}`));
		page.on("dialog", (dialog) => (dialog.type() === "confirm" || faults.push("crawled text ran"), dialog.accept()));
		await drive(page, faults);
	} finally {
		await browser.close();
	}
})();
