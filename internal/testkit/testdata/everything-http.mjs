// Runs server-everything over streamable HTTP and prints its port. Left to
// itself it would listen on every interface.
import { Server } from "node:net";

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, Number(process.argv[2]), "127.0.0.1", () => console.log(`port ${this.address().port}`));
};
await import("@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js");
