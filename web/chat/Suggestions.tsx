import { send } from "../state/outbox.ts";
import { Button } from "../ui/Button.tsx";
import { following } from "./scroll.ts";

export function Suggestions({ texts }: { texts: string[] }) {
  function choose(text: string) {
    following.value = true;
    send(text);
  }

  return (
    <div class="suggestions" role="group" aria-label="Things to try">
      {texts.map((text) => (
        <Button
          key={text}
          class="chip"
          title={text}
          onClick={() => choose(text)}
        >
          {text}
        </Button>
      ))}
    </div>
  );
}
