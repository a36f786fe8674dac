import { api, signedOut } from "../lib/api.ts";
import { Logo } from "../ui/Logo.tsx";
import { SecretForm } from "../ui/SecretForm.tsx";

async function signIn(token: string) {
  await api("POST", "/session", { token });
  signedOut.value = false;
}

export function SignIn() {
  return (
    <main class="gate">
      <Logo size={64} />
      <h1>Sign in to Gofer</h1>
      <p class="muted">
        Open the link that <code>gofer serve</code>{" "}
        printed when it started, or paste its token here.
      </p>
      <SecretForm label="Access token" action="Sign in" submit={signIn} />
    </main>
  );
}
