// A real OpenID provider, on loopback. Any password signs a person in. It makes a new key at each start.
// For every request it reads a file in which the test has put people's claims, and faults to cause.

import { generateKeyPairSync, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const [packages, port, redirect, secret, file] = process.argv.slice(2);
const { default: Provider } = await import(createRequire(`${packages}/`).resolve("oidc-provider"));
const orders = () => JSON.parse(readFileSync(file));
const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
const key = newKey();

const provider = new Provider(`http://127.0.0.1:${port}`, {
  jwks: { keys: [key.export({ format: "jwk" })] },
  cookies: { keys: ["only for tests"] },
  clients: [
    { client_id: "rackweave", client_secret: secret, redirect_uris: [redirect] },
    { client_id: "public", token_endpoint_auth_method: "none", redirect_uris: [redirect] },
  ],
  pkce: { required: () => true },
  claims: {
    openid: ["sub", "hasgroups", "xms_edov"],
    email: ["email", "email_verified"],
    profile: ["preferred_username"],
    groups: ["groups"],
    site: ["isMemberOf"],
  },
  conformIdTokenClaims: false,
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: (use) => (use === "id_token" && orders().only_in_userinfo ? { sub } : { sub, ...orders().people[sub] }),
  }),
});

function forged(token, { header = {}, claims = {}, other_key }) {
  const parts = [header, claims].map((changes, index) => {
    const part = JSON.parse(Buffer.from(token.split(".")[index], "base64url"));
    return Buffer.from(JSON.stringify({ ...part, ...changes })).toString("base64url");
  });
  const signature = sign("sha256", Buffer.from(parts.join(".")), other_key ? newKey() : key);
  return [...parts, header.alg === "none" ? "" : signature.toString("base64url")].join(".");
}

provider.use(async (ctx, next) => {
  await next();
  const { forge, userinfo } = orders();
  if (forge && ctx.body?.id_token) ctx.body.id_token = forged(ctx.body.id_token, forge);
  if (ctx.path === "/me") Object.assign(ctx.body, userinfo);
  // Its own pages load a font from the internet.
  if (typeof ctx.body === "string") ctx.body = ctx.body.replaceAll(/@import [^)]*\);/g, "");
});
provider.listen(Number(port), "127.0.0.1", () => console.log("listening"));
