// Calls one tool through the official TypeScript SDK: URL TOOL ARGUMENTS.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, name, args] = process.argv.slice(2);
const client = new Client({ name: "caller", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${process.env.TOKEN}` } } }));
const result = await client.callTool({ name, arguments: JSON.parse(args) });
console.log(`${result.isError ? "error" : "ok"}: ${result.content[0].text}`);
await client.close();
