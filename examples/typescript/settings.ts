export const baseUrl = Deno.env.get("GOFER_PUBLIC_URL") || "http://127.0.0.1:8001";
export const headers = { Authorization: `Bearer ${Deno.env.get("GOFER_TOKEN")}` };
