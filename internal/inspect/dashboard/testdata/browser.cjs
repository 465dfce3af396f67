// Drives the dashboard of a live crawl, and then its report, in headless Chromium.
// Usage: node browser.cjs CHROMIUM URL TOKEN REPORT; $SIDECRAWL_SCREENSHOTS names a folder for pictures.
const assert = require("node:assert/strict");
const { existsSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [executablePath, url, token, report] = process.argv.slice(2);
const hostile = "<img src=x onerror=alert(1)>";

async function look(page, name) {
	for (const [device, width, colorScheme] of [["phone", 390, "dark"], ["desktop", 1280, "light"]]) {
		await page.setViewportSize({ width, height: 900 });
		await page.emulateMedia({ colorScheme });
		assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `the ${name} is wider than a ${device}`);
		if (process.env.SIDECRAWL_SCREENSHOTS) {
			await page.screenshot({ path: `${process.env.SIDECRAWL_SCREENSHOTS}/${name}-${device}.png`, fullPage: true });
		}
	}
	assert.equal(await page.locator("img").count(), 0, "crawled text became markup");
}

async function drive(page, faults) {
	const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
	const submit = async (field, value) => {
		await page.fill(field, value);
		await page.press(field, "Enter");
	};
	const steer = async (action, targets) => {
		await page.selectOption("#steer select", action);
		await submit("[name=targets]", targets);
	};

	await page.goto(url);
	await shows("#headline", /running.*limited by/s);
	const before = await page.innerText("#tiles");
	await page.waitForFunction((text) => document.querySelector("#tiles").innerText !== text, before);
	await shows("#codes", "200");
	await shows("#hops", "hop 1");
	await shows("#last", "endless.test");
	await page.locator("#throughput polyline").waitFor({ state: "attached" });

	await submit("#why input", "https://quiet.test/secret");
	await shows("#why .answer", "line 2, Disallow: /secret");
	await shows("#why .answer", hostile);
	await submit("#backlinks input", "@");
	await shows("#backlinks .bad", "not a URL");
	await page.hover("circle[data-host='quiet.test']");
	await page.waitForFunction(() => getComputedStyle(document.querySelector("circle[data-host='quiet.test'] + path")).display !== "none");
	await page.click("circle[data-host='quiet.test']");
	await shows("#backlinks .answer", hostile);
	await page.fill("#hosts [name=q]", "QUIET");
	await shows("#hosts", "1 of 1 host.");

	await page.click("#findings button");
	await shows("#findings", "allowed");
	await page.fill("#hosts [name=q]", "hostile");
	await shows("#host-table tr", /hostile\.test\s*2/);

	await page.click("button:text('Pause')");
	await shows("#headline", "paused");
	await steer("block", "endless.test/shop/");
	await shows("#outcome", /drops \d+ queued URLs/);
	await steer("slow", "endless.test");
	await shows("#steering", "slowed to 10s");
	await steer("block", "(");
	await shows("#outcome .bad", "not a regular expression");
	await steer("add", "late.test");
	await shows("#outcome", "1 new seed");
	await page.click("button:text('Resume')");
	await page.fill("#hosts [name=q]", "late");
	await shows("#host-table tr", /late\.test\s*1/);
	await look(page, "dashboard");

	await page.click("button:text('Stop')");
	while (!existsSync(report)) await sleep(50);
	await shows("#headline", "stopped");
	assert.deepEqual(faults, []);

	await page.goto(pathToFileURL(report).href);
	await shows("#seeds", hostile);
	await shows("#graph", "quiet.test");
	await look(page, "report");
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
