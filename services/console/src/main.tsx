import '@fontsource-variable/inter';
import '@fontsource-variable/jetbrains-mono';
import './ui/theme.css';
import './ui/controls.css';
import './ui/layout.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { RouterProvider } from 'react-router/dom';
import { cache } from './api/client.js';
import { router } from './app/routes.js';
import { applyTheme } from './app/theme.js';
import { Confirmations } from './ui/confirm.js';
import { Toasts } from './ui/toasts.js';

applyTheme();
const root = document.getElementById('root');
if (root)
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={cache}>
        <RouterProvider router={router} />
        <Confirmations />
        <Toasts />
      </QueryClientProvider>
    </StrictMode>,
  );
