//! The memory tools as tools of rig, for an agent's builder.

use rig_core::{
    message::ToolName,
    tool::{DynamicTool, ToolExecutionError, ToolOutput},
};
use scoped_recall::{ToolDefinition, Tools, Version};

/// Make them for each request from that user's handle, since they keep its scope.
pub(crate) fn tools<V: Version>(tools: &Tools<V>) -> Vec<DynamicTool> {
    let adapt = |definition: ToolDefinition| {
        let (tools, name) = (tools.clone(), definition.name);
        let rig_name = ToolName::new(name).expect("every tool has a name");
        DynamicTool::new(
            rig_name,
            definition.description,
            definition.parameters,
            move |arguments| {
                let answer = tools.call(name, &arguments.to_string());
                Box::pin(async {
                    answer.await.map(ToolOutput::text).map_err(ToolExecutionError::from_error)
                })
            },
        )
    };
    tools.definitions().into_iter().map(adapt).collect()
}
