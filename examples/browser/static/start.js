"use strict";

async function load(file, options) {
  const response = await fetch(file, options);
  if (!response.ok) throw new Error(`${file}: ${response.status} ${response.statusText}`);
  return response;
}

// The program asks before each join, since a self-signed server's URL changes
// with its certificate.
async function findServer(done) {
  try {
    const response = await load("server.txt", { cache: "no-store", signal: AbortSignal.timeout(10000) });
    done({ url: await response.text(), transport: new URLSearchParams(location.search).get("transport") ?? "auto" });
  } catch (error) {
    done({ problem: `This page cannot find out where to play (${error.message}). Start the server again, and open the address that it prints.` });
  }
}

// The key to the player's seat lasts as long as the tab. Where a browser refuses
// storage, a reload makes a new player.
function storedSeat() {
  try { return sessionStorage.getItem("arena seat") ?? ""; } catch { return ""; }
}

function storeSeat(key) {
  try { sessionStorage.setItem("arena seat", key); } catch {}
}

function fail(title, detail) {
  document.getElementById("notice").className = "cover halt";
  document.getElementById("title").textContent = title;
  document.getElementById("detail").textContent = detail;
  document.getElementById("retry").onclick = () => location.reload();
}

async function start() {
  const go = new Go();
  const { instance, module } = await WebAssembly.instantiateStreaming(load("arena.wasm"), go.importObject);
  // A module cannot read itself, so replays and desync reports know the build by this.
  go.env.LOCKSTEP_BUILD = new TextDecoder().decode(WebAssembly.Module.customSections(module, "go:buildid")[0]);
  await go.run(instance);
  fail("The game has crashed", "The browser's console has the details.");
}

start().catch((error) => fail("Cannot load the game", error.message));
