// Serves AI SDK tools over MCP, on loopback.

// @ts-types="@modelcontextprotocol/sdk/server/index"
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { asSchema, type Tool } from "ai";

/** Only a request with `secret` as its bearer token is answered. */
export function lend(tools: Record<string, Tool>, secret: string) {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    if (request.headers.get("Authorization") !== `Bearer ${secret}`) {
      return new Response(null, { status: 401 });
    }
    if (request.method !== "POST") return new Response(null, { status: 405 });
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await serverOf(tools).connect(transport);
    return transport.handleRequest(request);
  });
}

function serverOf(tools: Record<string, Tool>) {
  const server = new Server({ name: "lent", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, async () => ({
    tools: await Promise.all(
      Object.entries(tools).map(async ([name, tool]) => ({
        name,
        description: typeof tool.description === "string" ? tool.description : "",
        inputSchema: await asSchema(tool.inputSchema).jsonSchema,
      })),
    ),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { requestId }) => {
    const tool = tools[params.name];
    const input = await asSchema(tool.inputSchema).validate!(params.arguments);
    if (!input.success) throw input.error;
    const options = { toolCallId: String(requestId), messages: [], context: undefined };
    const output = await tool.execute!(input.value, options);
    return { content: [{ type: "text", text: JSON.stringify(output ?? null) }] };
  });
  return server;
}
