// Requests to the debugger's server.

async function post(route, query, signal) {
  let reply;
  try {
    reply = await fetch("api/" + route, { method: "POST", body: JSON.stringify(query), signal });
  } catch (error) {
    throw signal?.aborted ? error : new Error("The debugger does not answer. Start it again, and reload this page.");
  }
  if (!reply.ok) throw new Error((await reply.text()).trim());
  return reply;
}

export const ask = async (route, query = {}, signal) => (await post(route, query, signal)).json();
export const askBytes = async (route, query, signal) => (await post(route, query, signal)).arrayBuffer();

// scan calls take with each batch of a scan: what it found, and the share that is done.
export async function scan(route, query, signal, take) {
  const reader = (await post(route, query, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", read; !(read = await reader.read()).done;) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const batch of lines.map(line => JSON.parse(line))) {
      signal.throwIfAborted();
      take(batch.found ?? [], batch.done);
      if (batch.error) throw new Error(batch.error.split("\n")[0]);
    }
  }
}

// latest returns a function that runs one task at a time. Each call aborts the task before,
// which stops the server's work too. fail hears of errors, unless their task was aborted.
export function latest(fail) {
  let running;
  return async task => {
    running?.abort();
    const { signal } = (running = new AbortController());
    try {
      await task?.(signal);
    } catch (error) {
      if (!signal.aborted) fail(error);
    }
  };
}
