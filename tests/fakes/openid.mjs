// A certified OpenID provider. Whoever types a login is that address; one with "+" is unverified.
import { createServer } from "node:http";
import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1", () => {
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: "gofer", client_secret: "a b:c+%20", redirect_uris: [process.argv[2]] }],
    claims: { email: ["email", "email_verified"] },
    pkce: { required: () => true },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: sub.replace("+", ""), email_verified: !sub.includes("+") }),
    }),
  });
  server.on("request", provider.callback());
  console.log(`Issuer: ${issuer}`);
});
