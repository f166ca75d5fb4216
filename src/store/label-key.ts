// The dashboard shares this file, so it imports nothing.

/** The same for labels that differ only in case, spacing or characters that cannot be seen. */
export function labelKey(label: string): string {
  const visible = label.replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  return visible.replace(/\s+/g, " ").trim().toUpperCase().toLowerCase().normalize("NFC");
}
