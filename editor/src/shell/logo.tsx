import type { ReactNode } from 'react';
import mark from '../favicon.svg';

export const Logo = (): ReactNode => (
  <span className="logo">
    <img src={mark} alt="" />
    Millrace
  </span>
);
