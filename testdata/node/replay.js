// node replay.js CHROMIUM FILE.wacz < plan.json
// Loads a WACZ file into wabac.js, the service worker of ReplayWeb.page, and replays it.
// The plan is {"fetch": [PATH...], "open": [PATH...]}, each PATH a timestamp, a modifier
// and a URL as in "20260101000000mp_/https://example.org/". Prints what came back.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { chromium } from "playwright-core";

const [executablePath, waczPath] = process.argv.slice(2);
const plan = JSON.parse(readFileSync(0));
const wacz = readFileSync(waczPath);
const worker = readFileSync(new URL("sw.js", import.meta.resolve("@webrecorder/wabac")));

const server = createServer((request, response) => {
  if (request.url.startsWith("/sw.js")) {
    return response.writeHead(200, { "Content-Type": "text/javascript" }).end(worker);
  }
  if (request.url !== "/crawl.wacz") {
    return response.writeHead(request.url === "/" ? 200 : 404, { "Content-Type": "text/html" }).end("<!doctype html>");
  }
  const [, first, last] = /bytes=(\d+)-(\d*)/.exec(request.headers.range) ?? [];
  const part = wacz.subarray(Number(first ?? 0), last ? Number(last) + 1 : undefined);
  const header = { "Accept-Ranges": "bytes", "Content-Length": part.length };
  if (first) header["Content-Range"] = `bytes ${first}-${Number(first) + part.length - 1}/${wacz.length}`;
  response.writeHead(first ? 206 : 200, header).end(part);
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const origin = `http://127.0.0.1:${server.address().port}`;

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
try {
  const page = await browser.newPage();
  await page.goto(origin);
  const result = await page.evaluate(async (plan) => {
    const workers = navigator.serviceWorker;
    await new Promise((controlled, failed) => {
      workers.oncontrollerchange = controlled;
      workers.register("/sw.js").catch(failed);
    });
    await new Promise((added, failed) => {
      workers.onmessage = ({ data }) => (data.error ? failed(new Error(data.error)) : data.msg_type === "collAdded" && added());
      workers.controller.postMessage({ msg_type: "addColl", name: "crawl", file: { sourceUrl: location.origin + "/crawl.wacz" } });
    });

    const collection = await (await fetch("/w/api/c/crawl?all=1")).json();
    const result = { title: collection.title, pages: collection.pages.map((p) => `${p.url} ${p.title}`), fetched: [], opened: [] };
    for (const path of plan.fetch) {
      const response = await fetch("/w/crawl/" + path);
      result.fetched.push({ status: response.status, text: await response.text() });
    }
    for (const path of plan.open) {
      const frame = Object.assign(document.createElement("iframe"), { src: "/w/crawl/" + path });
      await new Promise((loaded) => document.body.appendChild(frame).addEventListener("load", loaded));
      const { body, images } = frame.contentDocument;
      result.opened.push({ text: body.innerText, color: getComputedStyle(body).color, widths: [...images].map((image) => image.naturalWidth) });
    }
    return result;
  }, plan);
  console.log(JSON.stringify(result));
} finally {
  await browser.close();
  server.close();
}
