// Uses the gateway as the official TypeScript SDK does, and prints a line for each step.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

async function connect(token) {
  const client = new Client({ name: "TypeScript\n\u001bクライアント", version: "1" });
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2]), { requestInit }));
  return client;
}

const call = (client, name, args, options) => client.callTool({ name, arguments: args }, undefined, options);
const show = (result) => console.log(`${result.isError ? "error" : "ok"}: ${result.content[0].text}`);

await connect("wrong").catch((error) => console.log(`refused: ${error.code}`));
const client = await connect(process.env.TOKEN);
console.log((await client.listTools()).tools.map((tool) => `${tool.name}(${tool.inputSchema.required})`).join(" "));
show(await call(client, "ask_agent", { message: "hello", agent: "ann", conversation: "c" }));
show(await call(client, "ask_agent", { message: "fail" }));
const { id } = (await call(client, "create_goal", { goal: "a report", criteria: ["short", "true"] })).structuredContent;
show(await call(client, "goal_status", { id }));

// One ask is cancelled, and another's client goes away, once each has shown progress.
const stop = new AbortController();
await call(client, "ask_agent", { message: "wait" }, { signal: stop.signal, onprogress: () => stop.abort() }).catch(() => {});
show(await call(client, "ask_agent", { message: "join" }));
const leaver = await connect(process.env.TOKEN);
await call(leaver, "ask_agent", { message: "wait" }, { onprogress: () => leaver.close() }).catch(() => {});
show(await call(client, "ask_agent", { message: "join" }));

await client.transport.terminateSession();
await client.close();
