# The paper's equations (7) and (8), for one convex model.

method_constrained <- function() {
  tuned_method(plan_constrained, function(plan) c("target_slack", "lambda_limit"))
}

plan_constrained <- function(settings, counts, width) {
  own <- settings$control["target_slack"]
  plan <- plan_tuned(settings, counts, "constrained", own, 2, model_linear(), tolerance = 1e-10)
  convex <- length(plan$models) == 1 && has_family(plan$models, convex_families)
  if (!convex || settings$control$solver != "newton") {
    abort_tlnp(
      "argument",
      "The constrained method needs one convex model, with one penalty and the Newton solver.",
      i = "Use {.fn model_linear}, {.fn model_quadratic} or {.fn model_kernel}."
    )
  }
  plan
}
