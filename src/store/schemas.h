#pragma once

/*
 * Each migration is a list of statements that ends in NULL, and never changes once released. {id}
 * is a key that is never reused, and {text} is text that sorts bytewise.
 */
extern const char *const first_schema[];
extern const char *const access_schema[];
extern const char *const transaction_schema[];
extern const char *const job_schema[];
extern const char *const job_turn_schema[];
