// Bundles the viewer into one HTML file, to which `sonde html` adds a profile's data.
// Usage: node build.js OUTPUT
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const folder = fileURLToPath(new URL(".", import.meta.url));

const { outputFiles, metafile } = await build({
  absWorkingDir: folder,
  entryPoints: ["src/main.tsx", "src/styles/index.css"],
  outdir: "unwritten",
  write: false,
  bundle: true,
  minify: true,
  metafile: true,
  legalComments: "none",
  target: "es2022",
});

function bundled(extension) {
  return outputFiles.find((file) => file.path.endsWith(extension)).text;
}

// Every page carries these libraries, so every page carries their licences.
function licences() {
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  return [...new Set(packages)].map((path) => {
    const name = readdirSync(join(folder, path)).find((file) => /^licen[cs]e/i.test(file));
    const text = readFileSync(join(folder, path, name), "utf8");
    return `${path.split("node_modules/").at(-1)}\n\n${text}`;
  });
}

const parts = { style: bundled(".css"), script: bundled(".js"), licences: licences().join("\n") };
const template = readFileSync(join(folder, "src/page.html"), "utf8");
writeFileSync(
  process.argv[2],
  template.replace(/\/\* (style|script|licences) \*\//g, (_, part) => parts[part]),
);
