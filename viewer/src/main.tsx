import { render } from "preact";
import { decodePage } from "./data/decode";
import { Empty } from "./ui/empty";
import { App } from "./views/shell/app";

async function start(root: HTMLElement): Promise<void> {
  try {
    const page = await decodePage(document.getElementById("data")?.textContent ?? "");
    document.title = `${page.run.title} · sonde`;
    render(<App page={page} />, root);
  } catch (error) {
    render(
      <Empty title="This page cannot read its data" command="sonde html PROFILE -o FILE">
        The file is damaged, or the browser is older than 2023 ({String(error)}). Copy the file
        again, try a newer browser, or write it anew:
      </Empty>,
      root,
    );
  }
}

void start(document.getElementById("app") ?? document.body);
