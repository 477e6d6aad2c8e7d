const CONTENT_SECURITY_POLICY = [
  "default-src 'self'",
  // Radix, sonner and CodeMirror add style elements.
  "style-src 'self' 'unsafe-inline'",
  // An artifact's outside images load only when the reader asks for them.
  "img-src 'self' data: blob: https:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'self'",
].join("; ");

/** Sent with every reply. A download replaces the policy with a stricter one. */
export const SECURITY_HEADERS = {
  "content-security-policy": CONTENT_SECURITY_POLICY,
  "cross-origin-opener-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};
