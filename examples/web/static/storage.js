// What outlasts a reload. It stays in this tab, and the page also works where the browser refuses to keep it.

export function keep(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify(value));
  } catch (error) {
    console.warn(`the ${name} will not outlast a reload`, error);
  }
}

export function kept(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null;
  }
}
