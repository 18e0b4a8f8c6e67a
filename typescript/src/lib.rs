//! TypeScript declarations for the JSON that rtype writes and reads.
