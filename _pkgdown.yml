template:
  bootstrap: 5

reference:
  - title: Fit and predict
    contents: [tlnp, predict.tlnp, tlnp_recalibrate, tlnp_data, tlnp_simulate]
  - title: Look at a detector
    contents: [summary.tlnp, plot.tlnp, tlnp_rows, tlnp_trainings, tlnp_tidiers, tlnp_extractors]
  - title: Evaluate and compare
    contents: [tlnp_evaluate, tlnp_roc, tlnp_compare, tlnp_importance, tlnp_study]
  - title: Put it to use
    contents: [tlnp_monitor, tlnp_track, tlnp_vetiver]
  - title: Models and settings
    contents: [models, model_torch, model_custom, loss_custom, tlnp_control, schedules, read_tlnp_config]
  - title: tidymodels and mlr3
    contents: [np_detector, transfer_vfold_cv, miss_rate_at_alpha, tlnp_learner]
