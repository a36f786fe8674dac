export default async function (element, { api }) {
  element.innerHTML = `
    <form class="stack">
      <div class="field"><label for="note">Note</label><input id="note" name="text" required></div>
      <p><button class="button primary">Add note</button></p>
    </form>
    <div class="stack"></div>`;
  element.className = "stack";
  const [form, list] = element.children;

  async function show() {
    const notes = await api("GET", "/notes");
    list.replaceChildren(
      ...notes.map((note) => Object.assign(document.createElement("p"), { textContent: note })),
    );
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    await api("POST", "/notes", { text: form.elements.text.value });
    form.reset();
    await show();
  };
  await show();
}
