import { save, saved } from '../api/saved.js';

export function applyTheme(): void {
  document.documentElement.dataset['theme'] = saved('theme');
}

/** Empty for the system's. */
export function chooseTheme(theme: 'light' | 'dark' | ''): void {
  save('theme', theme);
  applyTheme();
}
