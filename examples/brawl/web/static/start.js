"use strict";

async function load(file, options) {
  const response = await fetch(file, options);
  if (!response.ok) throw new Error(`${file}: ${response.status} ${response.statusText}`);
  return response;
}

// The program asks before each join, since a self-signed server's URL changes with its certificate.
async function findServer(done) {
  try {
    done({ url: await (await load("server.txt", { cache: "no-store", signal: AbortSignal.timeout(10000) })).text() });
  } catch (error) {
    done({ problem: `The server is gone (${error.message}). Start it again, or play offline.` });
  }
}

// The party lasts as long as the tab. Where a browser refuses storage, a reload makes a new one.
function storedParty() {
  try { return sessionStorage.getItem("brawl party") ?? ""; } catch { return ""; }
}

function storeParty(text) {
  try { sessionStorage.setItem("brawl party", text); } catch {}
}

async function start() {
  for (const template of document.querySelectorAll("template")) { // once for each seat
    template.outerHTML = [0, 1, 2, 3].map((seat) => template.innerHTML.replaceAll("#", seat)).join("");
  }
  const go = new Go();
  const { instance, module } = await WebAssembly.instantiateStreaming(load("brawl.wasm"), go.importObject);
  // A module cannot read itself, so replays and desync reports know the build by this.
  go.env.LOCKSTEP_BUILD = new TextDecoder().decode(WebAssembly.Module.customSections(module, "go:buildid")[0]);
  await go.run(instance);
  throw new Error("it has crashed, and the browser's console has the details");
}

start().catch((error) => {
  document.body.dataset.screen = "loading";
  document.getElementById("trouble").textContent = `The game cannot run: ${error.message}.`;
});
