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

# The least version of each package in these fields of DESCRIPTION.
least_versions <- function(fields) {
  entries <- trimws(unlist(strsplit(stats::na.omit(read.dcf("DESCRIPTION", fields)[1, ]), ",")))
  least <- ifelse(grepl(">=", entries), gsub(".*>= *|[)]", "", entries), "0.0")
  stats::setNames(least, sub(" .*", "", entries))
}

lacking <- function(least) {
  has <- function(name) isTRUE(try(utils::packageVersion(name) >= least[[name]], silent = TRUE))
  Filter(Negate(has), names(least))
}

# Debian and Ubuntu have many compiled packages ready, and the libraries that the others need.
# DESCRIPTION bounds checkmate, as mlr3measures needs a newer one than it says.
take_from_system <- function(packages) {
  if (!nzchar(Sys.which("apt-get")) || R.home() != "/usr/lib/R") {
    return(invisible())
  }
  known <- utils::available.packages()
  needed <- union(packages, unlist(tools::package_dependencies(packages, known, recursive = TRUE)))
  needed <- setdiff(needed, rownames(utils::installed.packages()))
  compiled <- intersect(needed, rownames(known)[known[, "NeedsCompilation"] == "yes"])
  is_root <- Sys.info()[["effective_user"]] == "root"
  if (is_root && length(compiled) > 0) {
    system2("apt-get", "update -qq")
  }
  offered <- system2("apt-cache", "pkgnames r-cran-", stdout = TRUE)
  libraries <- c(curl = "libcurl4-openssl-dev", openssl = "libssl-dev", sodium = "libsodium-dev")
  wanted <- c(
    intersect(sprintf("r-cran-%s", tolower(compiled)), offered),
    libraries[names(libraries) %in% compiled]
  )
  arguments <- c("install -y -qq --no-install-recommends", wanted)
  if (length(wanted) > 0 && is_root) {
    system2("apt-get", arguments, env = "DEBIAN_FRONTEND=noninteractive")
  } else if (length(wanted) > 0) {
    message("This would save much compiling: sudo apt-get ", paste(arguments, collapse = " "))
  }
}

# Returns those that it could not install. A package is upgraded only where it is too old.
install_lacking <- function(least) {
  if (length(lacking(least)) > 0) {
    take_from_system(lacking(least))
  }
  if (length(lacking(least)) > 0) {
    utils::install.packages(lacking(least))
  }
  invisible(lacking(least))
}

# `more` are the least versions of packages that tlnp can do without.
install_tlnp <- function(more = NULL) {
  left <- install_lacking(c(least_versions(c("Imports", "LinkingTo")), more))
  arguments <- c("CMD", "INSTALL", "-l", shQuote(.libPaths()[1]), ".")
  if (system2(file.path(R.home("bin"), "R"), arguments) != 0) {
    stop("tlnp did not install.")
  }
  invisible(left)
}
