# Installs the shared library and, where configure found LibTorch, its worker.
libraries <- file.path(R_PACKAGE_DIR, paste0("libs", R_ARCH)) # nolint: object_name_linter.
dir.create(libraries, recursive = TRUE, showWarnings = FALSE)
file.copy(Sys.glob(c(paste0("*", SHLIB_EXT), "symbols.rds")), libraries, overwrite = TRUE)

if (file.exists("tlnp-torch-worker")) {
  programs <- file.path(R_PACKAGE_DIR, "bin")
  dir.create(programs, showWarnings = FALSE)
  file.copy("tlnp-torch-worker", programs, overwrite = TRUE)
}
