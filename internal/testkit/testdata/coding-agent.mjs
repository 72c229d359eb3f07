// A coding agent that follows a script. Each argument is a step: a verb, a space,
// and the rest. In the rest, $CWD stands for the session's folder.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk/unstable";

const sessionId = "session";
const script = process.argv.slice(2);
const split = (s) => s.match(/^(\S*) ?(.*)$/s).slice(1);
const setting = (verb) => script.map(split).find(([v]) => v === verb)?.[1];
const text = (text) => ({ type: "text", text });

// "Always" comes first, so that a client which takes the first option is found out.
const options = ["allow_always", "allow_once", "reject_always", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));

let client, capabilities, cwd, prompt, response, cancel;
const cancelled = new Promise((resolve) => (cancel = resolve));
let calls = 0;

const update = (update) => client.notify("session/update", { sessionId, update });
const say = (words) => update({ sessionUpdate: "agent_message_chunk", content: text(words) });

async function permission(request) {
  const { outcome } = await client.request("session/request_permission", { sessionId, options, ...request });
  return outcome.optionId ?? outcome.outcome;
}

// Reports a tool call around act, and if asked to, first gets permission for it.
async function tool(call, asks, act) {
  const toolCallId = `call-${++calls}`;
  await update({ sessionUpdate: "tool_call", toolCallId, status: "pending", ...call });
  const answer = asks ? await permission({ toolCall: { toolCallId } }) : "allow_once";
  const result = answer === "allow_once" ? { status: "completed", ...act() } : { status: "failed", rawOutput: answer };
  await update({ sessionUpdate: "tool_call_update", toolCallId, ...result });
}

function write(rest, asks) {
  const [name, newText] = split(rest);
  const file = path.resolve(cwd, name);
  return tool({ kind: "edit", title: `Write ${name}`, locations: [{ path: file }] }, asks, () => {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, newText);
    return { content: [{ type: "diff", path: file, newText }] };
  });
}

const steps = {
  // say TEXT
  say,
  // write NAME TEXT writes a file, as a tool call. ask-write asks first.
  write: (rest) => write(rest, false),
  "ask-write": (rest) => write(rest, true),
  // ask COMMAND asks to run a command, and only pretends to.
  ask: (command) => tool({ kind: "execute", title: command, rawInput: { command } }, true, () => ({ rawOutput: "ran" })),
  // when WORD STEP takes the step if the prompt has the word in it.
  when(rest) {
    const [word, step] = split(rest);
    return prompt[0].text.includes(word) && take(step);
  },
  // hang waits for the turn to be cancelled.
  async hang() {
    await cancelled;
    response.stopReason = "cancelled";
  },
  // await NAME waits until there is a file of that name in the folder.
  await: (name) =>
    new Promise((resolve) => {
      const look = () => fs.existsSync(path.join(cwd, name)) && resolve(watcher.close());
      const watcher = fs.watch(cwd, look);
      look();
    }),
  // freeze heeds nothing from here on.
  freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  // crash TEXT exits with 3 and the text on standard error.
  async crash(words) {
    await new Promise((flushed) => process.stdout.write("", flushed));
    fs.writeSync(2, words);
    process.exit(3);
  },
  // flood N STEP takes a step N times.
  async flood(rest) {
    const [n, step] = split(rest);
    for (let i = 0; i < n; i++) await take(step);
  },
  // long N says N characters in one message.
  long: (n) => say("x".repeat(n)),
  // spawn NAME starts a child that holds a file open for writing for a minute.
  spawn: (name) => spawn(process.execPath, ["-e", "setTimeout(() => {}, 60_000)"], { stdio: ["ignore", fs.openSync(path.resolve(cwd, name), "w"), "ignore"] }).unref(),
  // env says its environment, and echo what the client has sent, as JSON.
  env: () => say(JSON.stringify(process.env)),
  echo: () => say(JSON.stringify({ capabilities, cwd, prompt })),
  // print TEXT writes a line to standard output, past the SDK.
  print: (line) => process.stdout.write(`${line}\n`),
  // update JSON sends a session update.
  update: (json) => update(JSON.parse(json)),
  // permission JSON makes a permission request, and says the answer.
  permission: async (json) => say(await permission(JSON.parse(json))),
  // read NAME asks the client for a file, and says the error's code.
  read: (name) => client.request("fs/read_text_file", { sessionId, path: path.resolve(cwd, name) }).catch((error) => say(`${error.code}`)),
  // respond JSON adds to the prompt's response, and fail CODE MESSAGE is an error in its place.
  respond: (json) => Object.assign(response, JSON.parse(json)),
  fail(rest) {
    const [code, message] = split(rest);
    throw new acp.RequestError(Number(code), message);
  },
  // initialize JSON adds to the response to initialize, and opening STEP is taken for session/new.
  initialize() {},
  opening() {},
};

function take(step) {
  const [verb, rest] = split(step);
  return steps[verb](rest.replaceAll("$CWD", cwd));
}

acp
  .agent({ name: "peer" })
  .onRequest("initialize", ({ params }) => {
    capabilities = params.clientCapabilities;
    return { protocolVersion: acp.PROTOCOL_VERSION, ...JSON.parse(setting("initialize") ?? "{}") };
  })
  .onRequest("session/new", async ({ params }) => {
    cwd = params.cwd;
    if (setting("opening")) await take(setting("opening"));
    return { sessionId };
  })
  .onRequest("session/prompt", async (context) => {
    [client, prompt, response] = [context.client, context.params.prompt, { stopReason: "end_turn" }];
    for (const step of script) {
      if (response.stopReason !== "cancelled") await take(step);
    }
    return response;
  })
  .onNotification("session/cancel", () => cancel())
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
