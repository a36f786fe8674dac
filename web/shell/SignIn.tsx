import { api, ownSignIn } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { query } from "../state/address.ts";
import { startOver } from "../state/signIn.ts";
import { Action } from "../ui/Action.tsx";
import { Logo } from "../ui/Logo.tsx";
import { Problem } from "../ui/Problem.tsx";
import { SecretForm } from "../ui/SecretForm.tsx";

async function signIn(token: string) {
  await api("POST", "/session", { token });
  if (query.value.has("join")) startOver();
  else location.reload();
}

export function SignIn() {
  const openid = useResource("/session").data?.openid;
  const invitation = query.value.get("join");
  return (
    <main class="gate">
      <Logo size={64} />
      <h1>Sign in to Gofer</h1>
      <Problem text={query.value.get("problem") ?? ""} />
      {openid && <a class="button primary" href="openid">Use single sign-on</a>}
      {invitation
        ? (
          <>
            <Action look="primary" does={() => signIn(invitation)}>Use this invitation</Action>
            {!ownSignIn.value && <a href="#/">Sign in another way</a>}
            {ownSignIn.value && (
              <p class="muted">
                This browser is signed in already. Another person’s link signs you out here.{" "}
                <a href="#/">Stay signed in</a>
              </p>
            )}
          </>
        )
        : (
          <>
            <p class="muted">
              Open the link that <code>gofer serve</code>{" "}
              printed when it started, or paste its token here.
            </p>
            <SecretForm label="Access token" action="Sign in" submit={signIn} />
            <p class="hint">
              If you were invited, make a code in Settings on another of your devices, or ask an
              admin for a new link.
            </p>
          </>
        )}
    </main>
  );
}
