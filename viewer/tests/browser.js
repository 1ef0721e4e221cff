// Starts the system's Chromium, or the browser that CHROMIUM names.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";

export function findBrowser() {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(":").map((folder) => join(folder, name)),
  );
  return process.env.CHROMIUM ?? onPath.find(existsSync);
}

export function launchBrowser() {
  return chromium.launch({
    executablePath: findBrowser(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}
