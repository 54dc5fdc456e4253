# A configuration in tlnp-lib's format, for read_tlnp_config().
type1_error_lowerbound: 0.045
type1_error_upperbound: 0.055
lambda_source_list: [0, 0.1, 1, 10, 100]
lambda_limit: 1e6
num_epochs: 60
batch_size: 512
data_standardization: true
cols_to_standardize: None
loss_function_config:
  loss_function_type: ExponentialLoss
  normalize_losses: true
optimizer_config:
  optimizer_type: Adam
  learning_rate: 0.01
scheduler_config:
  scheduler_type: ReduceLROnPlateau
  ReduceLROnPlateau:
    patience: 5
