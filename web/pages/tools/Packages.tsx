import { api } from "../../lib/api.ts";
import { count } from "../../lib/format.ts";
import { useResource } from "../../lib/resource.ts";
import type { Package } from "../../types/openapi.d.ts";
import { Action } from "../../ui/Action.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { Remove } from "../../ui/Remove.tsx";

function install({ name, version }: Values) {
  return api("POST", "/packages", { name: name.trim(), version: version.trim() });
}

export function Packages() {
  const { data, error, load } = useResource("/packages", "packages");
  return (
    <>
      <p class="muted">
        What scripts and saved tools may import. A package runs in the sandbox, like the script that
        imports it.
      </p>
      <Problem text={error} retry={load} />
      {data && (
        <ul class="card accounts">{data.packages.map((one) => <Row key={one.name} {...one} />)}</ul>
      )}
      <details class="fold">
        <summary>Install a package</summary>
        <Form action="Install" submit={install} done="Installed.">
          <Field label="Package" name="name" hint="Such as csv-parse or jsr:@std/csv" required />
          <Field label="Version" name="version" hint="Leave it empty for the latest" />
        </Form>
      </details>
    </>
  );
}

function Row({ name, version, allowed, pins }: Package) {
  const pinned = Object.keys(pins).length;
  const origin = pinned ? `${count(pinned, "package")} pinned by hash` : "comes with Gofer";
  return (
    <li class="row actions">
      <p>
        {!allowed && <span class="tag stopped">Removed</span>} <strong>{name}</strong>{" "}
        <span class="hint">{version}, {origin}</span>
      </p>
      {allowed
        ? (
          <Remove name={name} path={`/packages/${name}`}>
            Scripts and saved tools that import it will fail.
          </Remove>
        )
        : (
          <Action look="small" label={`Put back ${name}`} does={() => install({ name, version })}>
            Put back
          </Action>
        )}
    </li>
  );
}
