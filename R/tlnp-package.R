#' @keywords internal
#' @aliases tlnp-package NULL
#' @useDynLib tlnp, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom rlang %||% .data
"_PACKAGE"

.onLoad <- function(libname, pkgname) {
  when_loaded("parsnip", register_parsnip)
  when_loaded("mlr3", register_mlr3)
}

when_loaded <- function(package, action) {
  setHook(packageEvent(package, "onLoad"), function(...) action())
  if (isNamespaceLoaded(package)) action()
}
