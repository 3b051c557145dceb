"""What the course adds to a Jupyter server, without replacing anything that its owner has set."""

from asyncio import Future
from typing import cast

from jupyter_server.gateway.connections import GatewayWebSocketConnection
from jupyter_server.gateway.gateway_client import GatewayClient
from jupyter_server.serverapp import ServerApp
from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection

from lifeteach_tools.classroom.stored import pre_save_hook


class PromptConnection(ZMQChannelsWebsocketConnection):
    """Sends each message at once. By default TCP holds a widget's reply back for about 40 ms."""

    def __new__(cls, *args: object, **options: object) -> "PromptConnection":
        if GatewayClient.instance().gateway_enabled:  # its kernels are remote, and have no ZMQ
            return cast(PromptConnection, GatewayWebSocketConnection(*args, **options))
        return super().__new__(cls, *args, **options)

    def connect(self) -> Future[None] | None:
        self.websocket_handler.set_nodelay(True)
        return super().connect()


def equip(server: ServerApp) -> None:
    """Save widgets as their pictures, and answer promptly unless another connection was chosen."""
    server.contents_manager.register_pre_save_hook(pre_save_hook)
    if server.kernel_websocket_connection_class is ZMQChannelsWebsocketConnection:
        server.web_app.settings["kernel_websocket_connection_class"] = PromptConnection
