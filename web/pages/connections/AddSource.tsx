import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { base64 } from "../../lib/files.ts";
import { Choice } from "../../ui/Choice.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { inScope, ScopeChoice } from "../people/Scope.tsx";

interface Kind {
  name: string;
  place: string;
  hint?: string;
  /** Whether this kind of source has a description that can be uploaded. */
  described?: boolean;
}

export const KINDS: Record<string, Kind> = {
  mcp: {
    name: "MCP server",
    place: "Address or command",
    hint:
      "A command runs on Gofer’s machine with all its rights, so add only one that you trust. " +
      "If it needs a key, begin with its variable left blank, as in API_KEY= npx …",
  },
  openapi: { name: "OpenAPI", place: "Address of its description", described: true },
  graphql: { name: "GraphQL", place: "Address of its endpoint or schema", described: true },
  discovery: { name: "Google Discovery", place: "Address of its document", described: true },
  composio: { name: "Composio toolkit", place: "Toolkit", hint: "Such as slack or notion." },
};

const SIGN_INS = {
  false: "One key for all, which they can’t read",
  true: "Each signs in as themselves",
};

async function add({ file, scope, kind, name, location, base_url, ...choices }: Values) {
  const chosen = file as unknown as File | undefined;
  const upload = chosen?.name ? { location: chosen.name, file: await base64(chosen) } : {};
  if (!chosen?.name && !location) throw new Error("Give an address or a file.");
  const options = {
    ask_first: choices.ask_first === "true",
    own_sign_in: choices.own_sign_in === "true",
  };
  const source = { kind, name, location, base_url, ...options, ...upload };
  await api("POST", inScope("/sources", scope), source);
}

export function AddSource({ kinds }: { kinds: string[] }) {
  const kind = useSignal("mcp");
  const scope = useSignal("personal");
  const added = useSignal(0);
  const { place, hint, described } = KINDS[kind.value] ?? { place: "Address" };
  const names = [...new Set([...Object.keys(KINDS), ...kinds])].map((
    k,
  ) => [k, KINDS[k]?.name ?? k]);
  return (
    <details class="fold" key={added.value}>
      <summary>Add a service</summary>
      <Form
        action="Add service"
        submit={(values) => add(values).then(() => (added.value++, scope.value = "personal"))}
      >
        <Choice
          label="Kind"
          name="kind"
          value={kind.value}
          options={Object.fromEntries(names)}
          onChoose={(to) => kind.value = to}
        />
        <Field label="Name" name="name" hint="One word, such as linear." required />
        <Field label={place} name="location" hint={hint} required={!described} />
        {described && (
          <>
            <Field label="Or its file" name="file" type="file" />
            <Field label="Base URL" name="base_url" hint="Only if the description doesn’t say." />
          </>
        )}
        <p class="hint">
          Agents search and read there unasked, so the service can learn words from your mail and
          chat.
        </p>
        <label class="row tick">
          <input type="checkbox" name="ask_first" value="true" />Ask me before each read
        </label>
        <ScopeChoice onChoose={(to) => scope.value = to} />
        {scope.value !== "personal" && (
          <Choice label="Sign-in" name="own_sign_in" options={SIGN_INS} />
        )}
      </Form>
    </details>
  );
}
