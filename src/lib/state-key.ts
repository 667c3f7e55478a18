/** The name of a stored JSON value, carrying the value's type. Each key is declared beside the code that owns it. */
export type StateKey<T> = string & { readonly value?: T };
