# Installs the packages that DESCRIPTION names in the given fields, if they are absent or too old,
# and then tlnp itself.

install_needed <- function(fields, also = character()) {
  entries <- c(trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ","))), also)
  packages <- sub(" .*", "", entries)
  least <- ifelse(grepl(">=", entries), gsub(".*>= *|[)]", "", entries), "0.0")
  have <- function(package, least) {
    nzchar(system.file(package = package)) && utils::packageVersion(package) >= least
  }
  needed <- unique(packages[!mapply(have, packages, least)])
  if (length(needed) > 0) {
    # fs, which testthat needs, otherwise wants the system's libuv.
    Sys.setenv(USE_BUNDLED_LIBUV = "1")
    repos <- getOption("repos")
    if ("@CRAN@" %in% repos) {
      utils::chooseCRANmirror(ind = 1, local.only = TRUE)
    }
    utils::install.packages(needed, writable_library(), Ncpus = parallel::detectCores())
  }
}

writable_library <- function() {
  if (file.access(.libPaths()[1], 2) != 0) {
    dir.create(Sys.getenv("R_LIBS_USER"), recursive = TRUE, showWarnings = FALSE)
    .libPaths(Sys.getenv("R_LIBS_USER"))
  }
  .libPaths()[1]
}

install_tlnp <- function() {
  Sys.setenv(MAKEFLAGS = Sys.getenv("MAKEFLAGS", "-j2"))
  arguments <- c("CMD", "INSTALL", "-l", shQuote(writable_library()), ".")
  if (system2(file.path(R.home("bin"), "R"), arguments) != 0) stop("tlnp did not install.")
}
