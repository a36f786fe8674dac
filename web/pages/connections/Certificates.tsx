import type { ServerProbe, UnknownCertificate } from "../../types/openapi.d.ts";

/** Shows the certificates that no authority vouches for, so that the person can decide. */
export function Certificates({ probe: { imap, smtp } }: { probe: ServerProbe }) {
  const both = imap && smtp && imap.fingerprint === smtp.fingerprint
    ? [{ ...imap, server: `${imap.server} and ${smtp.server}` }]
    : [imap, smtp].filter((one) => one !== null);
  return (
    <div class="card padded stack" role="alert">
      <p>
        No known authority vouches for this server, so your password has not been sent. That is
        usual for Proton Mail Bridge and for a server of your own. For any other, don’t go on.
      </p>
      {both.map((one) => <Certificate key={one.server} {...one} />)}
      <p class="hint">Gofer would trust exactly this certificate, and only for this mailbox.</p>
    </div>
  );
}

function Certificate({ server, subject, issuer, expires, fingerprint }: UnknownCertificate) {
  return (
    <p>
      The certificate of <strong>{server}</strong> names “{subject}”, is signed by{" "}
      {issuer === subject ? "itself" : `“${issuer}”`}, and ends on{" "}
      {new Date(expires).toLocaleDateString()}. Its SHA-256 fingerprint is{" "}
      <code>
        {fingerprint.split(/(?<=:)/).map((byte, at) => (
          <span key={at}>
            {byte}
            <wbr />
          </span>
        ))}
      </code>.
    </p>
  );
}
