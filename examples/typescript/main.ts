// Lends an AI SDK tool to Gofer, runs a script that calls it, and answers the approval.

import { tool } from "ai";
import createClient from "openapi-fetch";
import { z } from "zod";
import type { paths } from "./gofer.d.ts";
import { lend } from "./lend.ts";
import { baseUrl, headers } from "./settings.ts";

const gofer = createClient<paths>({ baseUrl, headers });
gofer.use({
  async onResponse({ response }) {
    if (!response.ok) throw new Error((await response.json()).error);
  },
});

const refund = tool({
  description: "Refund an order",
  inputSchema: z.object({ order: z.string() }),
  execute: ({ order }) => {
    console.log(`Refunding ${order}`);
    return { refunded: order };
  },
});

const secret = crypto.randomUUID();
await using server = lend({ refund }, secret);
const location = `http://127.0.0.1:${server.addr.port}/mcp`;
const params = { path: { name: "shop" } };
await gofer.POST("/api/v1/sources", { body: { kind: "mcp", name: "shop", location } });
try {
  await gofer.PUT("/api/v1/sources/{name}/sign-in", { params, body: { type: "bearer", secret } });
  const found = await gofer.GET("/api/v1/tools", { params: { query: { q: "refund an order" } } });
  console.log(`Found ${found.data!.tools[0].path}`);

  const code = "return await tools.shop.refund({ order: env.ORDER })";
  const body = { id: crypto.randomUUID(), code, env: { ORDER: "A-7" } };
  let result = (await gofer.POST("/api/v1/execute", { body })).data!;
  while (result.status === "waiting") {
    for (const { id, tool, digest } of result.approvals) {
      console.log(`Approving ${tool}`); // A real program shows the call to a person here.
      await gofer.POST("/api/v1/approvals/{card_id}", {
        params: { path: { card_id: id } },
        body: { decision: "approve", digest },
      });
    }
    result = (await gofer.POST("/api/v1/execute", { body })).data!;
  }
  console.log(result.success ? JSON.stringify(result.output) : result.error);
} finally {
  await gofer.DELETE("/api/v1/sources/{name}", { params });
}
