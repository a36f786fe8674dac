import { Icon } from "../ui/Icon.tsx";
import { Logo } from "../ui/Logo.tsx";
import { type Route, route, routes } from "./routes.ts";

export function Navigation() {
  return (
    <nav class="navigation" aria-label="Pages">
      <p class="brand">
        <Logo size={34} />Gofer
      </p>
      <ul>
        {routes.value.filter((one) => !one.under).map((one) => <Entry key={one.hash} to={one} />)}
      </ul>
    </nav>
  );
}

function Entry({ to }: { to: Route }) {
  const waiting = to.badge?.value ?? 0;
  return (
    <li>
      <a
        href={to.hash}
        aria-current={to.hash === (route.value.under ?? route.value.hash) ? "page" : undefined}
        aria-description={waiting ? `${waiting} new` : undefined}
      >
        <Icon name={to.icon} />
        <span class="label">{to.title}</span>
        {waiting > 0 && <span class="badge" aria-hidden="true">{waiting}</span>}
      </a>
    </li>
  );
}
