// @ts-check
// An OpenID Connect provider with one client. It prints its issuer, and then reads the client's redirect URI.
// Any password is right, and a login such as ines+finance+sales has those groups.
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
const input = createInterface({ input: process.stdin }).on("close", () => process.exit());
console.log(issuer);
const [redirect] = await once(input, "line");

const provider = new Provider(issuer, {
  clients: [{ client_id: "weft", client_secret: "client secret", redirect_uris: [redirect] }],
  claims: { email: ["email", "email_verified"], profile: ["groups"] },
  pkce: { required: () => true },
  conformIdTokenClaims: process.argv[2] !== "claims-in-token",
  findAccount(_, login) {
    const [name, ...groups] = login.split("+");
    return { accountId: login, claims: () => ({ sub: login, email: `${name}@example.com`, email_verified: true, groups }) };
  },
});
server.on("request", provider.callback());
console.log("ready");
