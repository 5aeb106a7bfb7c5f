// Calls to the service. Every address is relative, since the page may sit under a path prefix.

class ApiError extends Error {
  constructor(status, { message, remedy }) {
    super(message);
    Object.assign(this, { status, remedy });
  }
}

// Escapes the values in a template, as in path`v1/sessions/${id}`.
const path = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));

// Emits "unauthorized" when the service no longer knows the token.
class Api extends Emitter {
  constructor(token, machine) {
    super();
    Object.assign(this, { token, machine });
  }

  toMachine(name) {
    return new Api(this.token, name);
  }

  async fetch(address, { query = {}, body, headers, ...options } = {}) {
    const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value != null)).toString();
    const isZip = body instanceof Blob;
    const response = await fetch(search ? `${address}?${search}` : address, {
      method: body ? "POST" : "GET",
      body: isZip ? body : body && JSON.stringify(body),
      headers: {
        "X-Deskhand-Token": this.token,
        ...(this.machine && { "X-Deskhand-Machine": this.machine }),
        ...(body && { "Content-Type": isZip ? "application/zip" : "application/json" }),
        ...headers,
      },
      ...options,
    }).catch((error) => {
      throw error.name === "AbortError" ? error : new ApiError(0, { message: "The service can't be reached." });
    });
    if (response.ok) return response;
    if (response.status === 401) this.emit("unauthorized");
    throw await refusalOf(response);
  }

  async json(address, options) {
    return (await this.fetch(address, options)).json();
  }

  // A browser sends no token for an <img> or a link, so the bytes are fetched. The caller revokes the address.
  async blobAddress(address, options) {
    return URL.createObjectURL(await (await this.fetch(address, options)).blob());
  }
}

// A proxy in between may answer with something other than the service's JSON.
async function refusalOf(response) {
  const body = await response.json().catch(() => null);
  return new ApiError(
    response.status,
    body?.error ?? { message: `The service answered with HTTP ${response.status}.` },
  );
}

const retryDelay = (failures) => Math.min(250 * 2 ** failures, 5000);
