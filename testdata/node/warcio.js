// node warcio.js FILE...
// Prints, a JSON line each, what warcio makes of every capture in the WARC files: its
// index entry, and its body with all framing and coding removed.
import { createReadStream } from "node:fs";
import { basename } from "node:path";
import { CDXIndexer, WARCParser } from "warcio";

for (const path of process.argv.slice(2)) {
  const bodies = new Map();
  const parser = new WARCParser(createReadStream(path));
  for await (const record of parser) {
    const body = Buffer.from(await record.readFully(true));
    bodies.set(parser.offset, body.toString("base64"));
  }
  const files = [{ filename: basename(path), reader: createReadStream(path) }];
  for await (const entry of new CDXIndexer().iterIndex(files)) {
    console.log(JSON.stringify({ ...entry, body: bodies.get(entry.offset) }));
  }
}
