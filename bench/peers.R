# The peers, each as a function from a draw to a function that scores rows. They run on one thread,
# with one-hot factors and median imputation with indicators.

peer_encoder <- function(training) {
  predictors <- training[names(training) != "y"]
  encode_column <- function(x, learned) {
    if (is.factor(learned)) {
      labels <- unique(as.character(learned))
      return(diag(length(labels))[match(as.character(x), labels), , drop = FALSE])
    }
    cbind(replace(x, is.na(x), median(learned, na.rm = TRUE)), if (anyNA(learned)) is.na(x))
  }
  function(rows) {
    x <- do.call(cbind, Map(encode_column, rows[names(predictors)], predictors)) + 0
    `colnames<-`(replace(x, is.na(x), 0), paste0("x", seq_len(ncol(x))))
  }
}

learners <- list(
  ranger = function(x, y, alpha) {
    fit <- ranger::ranger(
      x = x,
      y = factor(y),
      probability = TRUE,
      num.threads = 1,
      verbose = FALSE
    )
    function(x) predict(fit, x, num.threads = 1)$predictions[, "1"]
  },
  glmnet_ridge = function(x, y, alpha) {
    fit <- glmnet::cv.glmnet(x, y, family = "binomial", alpha = 0, nfolds = 5, nlambda = 30)
    function(x) drop(predict(fit, x, s = "lambda.min"))
  },
  lightgbm = function(x, y, alpha) {
    settings <- list(objective = "binary", num_threads = 1, verbose = -1)
    fit <- lightgbm::lgb.train(settings, lightgbm::lgb.Dataset(x, label = y), nrounds = 100)
    function(x) predict(fit, x, params = settings["num_threads"])
  },
  nproc_forest = function(x, y, alpha) {
    fit <- nproc::npc(x, y, method = "randomforest", alpha = alpha, randSeed = sample(1e6, 1))
    function(x) with(predict(fit, x), structure(pred.score, flags = pred.label == 1))
  }
)

as_binary <- function(rows) {
  as.numeric(rows$y == "abnormal")
}

# Everything a peer needs, so that its time is that of its fit alone.
encode_draw <- function(draw) {
  encode <- peer_encoder(rbind(draw$target, draw$source))
  part <- function(rows) list(x = encode(rows), y = as_binary(rows))
  list(
    target = part(draw$target),
    pooled = part(rbind(draw$target, abnormal_only(draw$source))),
    source = part(draw$source),
    test = encode(draw$test),
    alpha = draw$alpha
  )
}

peer <- function(learner, rows) {
  function(encoded) learners[[learner]](encoded[[rows]]$x, encoded[[rows]]$y, encoded$alpha)
}

peers <- list(
  glmnet_ridge_target = peer("glmnet_ridge", "target"),
  nproc_forest_target = peer("nproc_forest", "target"),
  ranger_target = peer("ranger", "target"),
  ranger_pooled = peer("ranger", "pooled"),
  lightgbm_target = peer("lightgbm", "target"),
  lightgbm_pooled = peer("lightgbm", "pooled"),
  # It needs the source's normal rows. Without any it is the ridge fit on the target.
  # At the default tolerance it takes minutes on climsim.
  glmtrans = function(encoded) {
    if (all(encoded$source$y == 1)) {
      return(peer("glmnet_ridge", "target")(encoded))
    }
    fit <- glmtrans::glmtrans(
      encoded$target,
      list(encoded$source),
      family = "binomial",
      nfolds = 5,
      nlambda = 30,
      thresh = 1e-5,
      detection.info = FALSE
    )
    function(x) drop(predict(fit, x))
  }
)
