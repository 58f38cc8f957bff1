/* Empty on purpose: it satisfies #include <windows.h> on other systems, where
 * tickproof.h declares what a timer needs. Leave it off the path on Windows. */
