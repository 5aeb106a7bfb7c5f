// Behind a gateway, the page shows one machine or all of them. The choice stays in this tab.

const MACHINE_KEY = "deskhand.machine";

// None unless there is a choice to make.
async function machineNames({ api, can }) {
  if (!can("machine.lease")) return [];
  const { machines } = await api.toMachine(null).json("v1/machines");
  return machines.length > 1 || api.machine ? machines.map(({ name }) => name) : [];
}

function chooseMachine(name) {
  stored("sessionStorage", MACHINE_KEY, name || null);
  if (location.hash !== "#/live") history.replaceState(null, "", "#/");
  location.reload();
}

function machinePicker(names, chosen) {
  return el(
    "select.machine-picker",
    { "aria-label": "Machine", onchange: (event) => chooseMachine(event.target.value) },
    el("option", { value: "" }, "All machines"),
    names.map((name) => el("option", { value: name, selected: name === chosen }, name)),
  );
}
