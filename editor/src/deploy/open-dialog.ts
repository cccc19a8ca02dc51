import { create } from 'zustand';

type DialogName = 'deploy' | 'problems' | 'import' | 'settings' | 'tests';

export const useOpenDialog = create<{ name?: DialogName }>(() => ({}));
export const openDialog = (name: DialogName): void => useOpenDialog.setState({ name });
export const closeDialog = (): void => useOpenDialog.setState({ name: undefined });
