# Installs the packages that DESCRIPTION names, if they are absent or too old, and then tlnp itself.

# fs, which testthat needs, otherwise wants the system's libuv.
Sys.setenv(USE_BUNDLED_LIBUV = "1", MAKEFLAGS = Sys.getenv("MAKEFLAGS", "-j2"))
options(Ncpus = parallel::detectCores())
if ("@CRAN@" %in% getOption("repos")) {
  utils::chooseCRANmirror(ind = 1, local.only = TRUE)
}
if (file.access(.libPaths()[1], 2) != 0) {
  dir.create(Sys.getenv("R_LIBS_USER"), recursive = TRUE, showWarnings = FALSE)
  .libPaths(Sys.getenv("R_LIBS_USER"))
}
if (!requireNamespace("remotes", quietly = TRUE)) {
  utils::install.packages("remotes")
}

# `dependencies` are fields of DESCRIPTION, as remotes takes them. Only the packages that have a
# least version there are upgraded.
install_tlnp <- function(dependencies = NA) {
  packages <- remotes::dev_package_deps(dependencies = dependencies)
  bounded <- packages$package %in%
    sub(" [(]>=.*", "", trimws(grep("(>=", readLines("DESCRIPTION"), fixed = TRUE, value = TRUE)))
  stats::update(packages[is.na(packages$installed) | bounded, ], upgrade = "always")
  arguments <- c("CMD", "INSTALL", "-l", shQuote(.libPaths()[1]), ".")
  if (system2(file.path(R.home("bin"), "R"), arguments) != 0) stop("tlnp did not install.")
}
